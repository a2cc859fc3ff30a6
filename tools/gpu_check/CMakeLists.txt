if(NAPGNN_CUDA)
  # toy.cpp needs only the core, unlike the rest of its layer.
  add_executable(gpu_check main.cpp segmented_peer.cu sparse_peer.cpp ${PROJECT_SOURCE_DIR}/datasets/generators/toy.cpp)
  target_link_libraries(gpu_check PRIVATE napgnn_suite napgnn_cuda CUDA::cudart_static)
  target_include_directories(gpu_check PRIVATE ..)
  napgnn_compile_cuda(gpu_check)

  add_test(NAME cuda_libraries COMMAND gpu_check libraries)
  add_test(NAME cuda_on_gpu COMMAND gpu_check check)
  set_tests_properties(cuda_on_gpu PROPERTIES SKIP_RETURN_CODE 3)
endif()
