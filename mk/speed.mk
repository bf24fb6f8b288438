# `make speed` runs the benchmarks that docs/speed.md quotes. `make speed SPEED=ingest` picks one.

SPEED ?= $(sort $(basename $(notdir $(wildcard tests/speed/*.sh))))

.PHONY: speed

speed: avreport
	@for name in $(SPEED); do AVREPORT='$(CURDIR)/avreport' tests/speed/$$name.sh || exit 1; done
