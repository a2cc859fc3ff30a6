napgnn_test(cli SHARED_DATA SOURCES bench_command_test.cpp reasoner_command_test.cpp train_command_test.cpp
  USES nlohmann_json::nlohmann_json)

find_program(NAPGNN_MPIRUN mpirun)
if(NAPGNN_MPIRUN AND TARGET napgnn_mpi_ranks)
  add_test(NAME cli.mpi COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/mpi_test.sh ${NAPGNN_MPIRUN} $<TARGET_FILE:napgnn_cli>)
  set_tests_properties(cli.mpi PROPERTIES TIMEOUT 900)
endif()
