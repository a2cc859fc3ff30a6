# napgnn_cuda_emulated is napgnn_cuda compiled for the host. It needs nothing of the CUDA Toolkit.
find_package(Boost 1.74 REQUIRED COMPONENTS context)

# The toolkit's headers that the back end includes. Each leads to its library's stand-in.
set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
foreach(header
    cub/block/block_reduce.cuh cub/device/device_radix_sort.cuh cub/warp/warp_reduce.cuh
    thrust/binary_search.h thrust/execution_policy.h thrust/gather.h thrust/iterator/counting_iterator.h
    thrust/sequence.h)
  string(REGEX MATCH "^[a-z]+" library ${header})
  file(CONFIGURE OUTPUT ${headers}/${header} CONTENT "#include \"${library}.hpp\"\n")
endforeach()

# A source's language belongs to its directory, so these stay CUDA where nvcc compiles them.
set_source_files_properties(${NAPGNN_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)
napgnn_layer(cuda_emulated
  SOURCES ${NAPGNN_CUDA_SOURCES} cublas.cpp memory.cpp runtime.cpp threads.cpp
  USES napgnn_backend
  HIDES Boost::context)
target_include_directories(napgnn_cuda_emulated PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${headers} ${PROJECT_SOURCE_DIR})
target_compile_options(napgnn_cuda_emulated PUBLIC -Wno-unknown-pragmas PRIVATE -ffp-contract=off -O1)
# The sanitizers are for the kernels. In the scheduler they would take most of the tests' time.
set_source_files_properties(threads.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all;-U_GLIBCXX_ASSERTIONS")
