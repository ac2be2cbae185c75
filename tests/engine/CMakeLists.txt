hullspeed_test(engine test_support Boost::headers)

# Under sanitizers the reference would take minutes over the expected rows, all along the same few paths.
target_compile_definitions(test_engine PRIVATE REFERENCE_ROW_STRIDE=$<IF:$<BOOL:${HULLSPEED_SANITIZE}>,16,1>)
