add_subdirectory(emulator)

# devices.cpp is compiled in, since its own layer links the real back end.
napgnn_test(cuda_emulated SHARED_DATA
  SOURCES counts_test.cpp cuda_test.cpp faults_test.cpp ../train/samples.cpp ${PROJECT_SOURCE_DIR}/src/devices/devices.cpp
  USES napgnn_backend_tests napgnn_reasoning_tests napgnn_cuda_emulated napgnn_suite napgnn_cpu napgnn_sweep)
set_tests_properties(cuda_emulated PROPERTIES COST 20)  # The longest test starts first.
