# The experiments behind `tune` in docs/accuracy.md. They take an hour on two cores.
# make test-tune BINDIR=/usr/lib/postgresql/18/bin CASES='mixed1 starved' RECORDS=/tmp/arms

.PHONY: test-tune

test-tune: avreport
	@AVREPORT='$(CURDIR)/avreport' tests/tune/run $(CASES)
