# The errors of `avreport workload` that docs/accuracy.md gives. It takes 25 minutes and an idle machine.
# make test-twin BINDIR=/usr/lib/postgresql/18/bin CASES='skewed saas' RESULTS=/tmp/twins

.PHONY: test-twin

test-twin: avreport
	@AVREPORT='$(CURDIR)/avreport' tests/twin/run $(CASES)
