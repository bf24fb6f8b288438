# The long measurements behind docs/results.md and docs/accuracy.md.
# They take about four hours, and compile PostgreSQL once.
# RESULTS= keeps the runs in a file.
# make test-precision SOURCE=~/postgresql-18 CHECKS='same burn' RUNS=3
# make test-precision SOURCE=~/postgresql-18 CHECKS=review PATCHES='lockhold v2'

.PHONY: test-precision

test-precision: avreport
	@AVREPORT='$(CURDIR)/avreport' tests/precision/run
