.PHONY: test-cli bench-scale

test:: test-cli
test-cli: all venv
	HULLSPEED=$(BUILD)/hullspeed $(PYTHON) -m pytest -q tests/cli

bench:: bench-scale
bench-scale: all venv
	$(PYTHON) bench/scale.py $(BUILD)/hullspeed
