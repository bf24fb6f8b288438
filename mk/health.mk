# The errors of `report health` that docs/accuracy.md gives. It needs Python, and a few minutes.
# make test-health BINDIRS='/usr/lib/postgresql/15/bin /usr/lib/postgresql/18/bin' SEEDS='7 8'

.PHONY: test-health

test-health: avreport
	@AVREPORT='$(CURDIR)/avreport' tests/health/run
