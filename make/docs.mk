.PHONY: test-docs

test:: test-docs
test-docs: python
	HULLSPEED=$(BUILD)/hullspeed PYTHONPATH=$(BUILD)/python $(PYTHON) -m pytest -q tests/docs
