.PHONY: ladder precision peers test-bench

BENCH_PYTHON = PYTHONPATH=$(BUILD)/python $(PYTHON)

ladder: python venv
	@$(BENCH_PYTHON) -m bench.ladder $(if $(QUICK),--quick) --json $(BUILD)/ladder.json \
	  --chart docs/images/ladder.svg $(ARGS)

precision: python venv
	@$(BENCH_PYTHON) -m bench.precision --json $(BUILD)/precision.json $(ARGS)

# One at a time, so that a peer with no wheel for this machine keeps only itself out of the race.
peers: python venv
	@for peer in $$(grep -v '^#' bench/requirements.txt); do \
	  $(PYTHON) -m pip install -q --disable-pip-version-check $$peer >&2 || echo "Could not install $$peer" >&2; \
	done
	@$(BENCH_PYTHON) -m bench.peers $(DATA) --json $(BUILD)/peers.json $(ARGS)

test:: test-bench
test-bench: python venv
	$(BENCH_PYTHON) -m pytest -q tests/bench
