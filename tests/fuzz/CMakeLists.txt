# Needs Clang. tests/fuzz/run builds and runs it.
foreach(target napgnn_graph napgnn_io napgnn_formats napgnn_load)
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
add_executable(fuzz_readers fuzz_readers.cpp)
target_link_libraries(fuzz_readers PRIVATE napgnn_load)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
