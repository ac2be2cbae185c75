.PHONY: test-report bench-walkforward

test:: test-report
test-report: all venv
	HULLSPEED=$(BUILD)/hullspeed $(PYTHON) -m pytest -q tests/report

bench:: bench-walkforward
bench-walkforward: all
	cmake --build $(BUILD) --target bench_walkforward
	$(BUILD)/bench/bench_walkforward
