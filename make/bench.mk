# The benchmarks. docs/performance.md, ladder.md, peers.md, precision.md and studies.md give their figures.
.PHONY: bench bench-engine bench-kinds bench-load bench-walkforward bench-python bench-pine bench-scale ladder precision peers peers-portfolios pine-parity pine-coverage calibration

BENCH_PYTHON = PYTHONPATH=$(BUILD)/python $(PYTHON)

bench: bench-engine bench-kinds bench-load bench-walkforward bench-python bench-pine bench-scale

bench-engine bench-load bench-walkforward: bench-%: all
	cmake --build $(BUILD) --target bench_$*
	$(BUILD)/bench/bench_$*

bench-kinds: python venv
	$(BENCH_PYTHON) -m bench.kinds $(ARGS)

bench-python: python
	$(BENCH_PYTHON) bench/python_call.py

bench-pine: python
	$(BENCH_PYTHON) -m bench.pine.twins

bench-scale: all venv
	$(PYTHON) bench/scale.py $(BUILD)/hullspeed

ladder: python venv
	@$(BENCH_PYTHON) -m bench.ladder $(if $(QUICK),--quick) --json $(BUILD)/ladder.json \
	  --chart docs/images/ladder.svg $(ARGS)

precision: python venv
	@$(BENCH_PYTHON) -m bench.precision --json $(BUILD)/precision.json $(ARGS)

calibration: python venv
	@$(BENCH_PYTHON) -m bench.calibration $(ARGS)

# DIR is a local copy of the collection that docs/pine.md names for each.
pine-parity pine-coverage: pine-%: python
	@test -d "$(DIR)" || { echo "Name the collection's folder: make $@ DIR=..." >&2; exit 2; }
	@$(BENCH_PYTHON) -m bench.pine.$* $(BUILD)/hullspeed "$(DIR)" $(ARGS)

# One at a time, so that a peer with no wheel for this machine keeps only itself out of the race.
peers: python venv
	@for peer in $$(grep -v '^#' bench/requirements.txt); do \
	  $(PYTHON) -m pip install -q --disable-pip-version-check $$peer >&2 || echo "Could not install $$peer" >&2; \
	done
	@$(BENCH_PYTHON) -m bench.peers $(DATA) --json $(BUILD)/peers.json $(ARGS)
	@$(if $(ARGS),true,$(BENCH_PYTHON) -m bench.portfolios)

peers-portfolios: python venv
	@$(BENCH_PYTHON) -m bench.portfolios $(ARGS)
