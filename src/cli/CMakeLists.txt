hullspeed_part(cli hullspeed_run CLI11::CLI11 Threads::Threads)
set_source_files_properties(commands.cpp PROPERTIES COMPILE_DEFINITIONS HULLSPEED_VERSION="${PROJECT_VERSION}")
# Parsing arguments takes no time, while optimising CLI11 takes a great deal.
set_source_files_properties(parse.cpp PROPERTIES COMPILE_OPTIONS -O0)
