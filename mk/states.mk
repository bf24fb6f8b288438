# The experiments behind docs/accuracy.md, on a real server. They need an idle machine.
# make test-what-if BINDIR=/usr/lib/postgresql/15/bin

.PHONY: test-what-if test-what-if-triggers test-balance test-remedies test-wraparound test-forecast

test-what-if test-what-if-triggers test-balance test-remedies test-wraparound test-forecast: test-%: avreport
	@AVREPORT='$(CURDIR)/avreport' tests/states/$* $(CASES)
