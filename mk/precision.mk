# The long measurements behind docs/results.md. They take hours, and compile PostgreSQL once.
# make test-precision SOURCE=~/postgresql-18 CHECKS='same burn' RUNS=3

.PHONY: test-precision

test-precision: avreport
	@AVREPORT='$(CURDIR)/avreport' tests/precision/run
