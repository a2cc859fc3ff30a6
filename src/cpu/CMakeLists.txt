find_package(hwy 1.0 CONFIG REQUIRED)
find_package(Threads REQUIRED)

napgnn_layer(cpu
  SOURCES adjacency.cpp attention.cpp chunk_edges.cpp complete.cpp cpu_backend.cpp dense.cpp edge_network.cpp
          matmul.cpp pooling.cpp row_chain.cpp threads.cpp
          simd/edge_kernels.cpp simd/flat_kernels.cpp simd/network_kernels.cpp simd/product_kernels.cpp
          simd/row_kernels.cpp simd/segment_kernels.cpp simd/small_product.cpp simd/winner_kernels.cpp
  USES napgnn_backend
  HIDES hwy::hwy Threads::Threads)
target_compile_options(napgnn_cpu PRIVATE -fno-math-errno -fopenmp-simd)
# The kernels keep vectors in arrays, which SVE's types forbid; NEON runs wherever SVE does. SSSE3 would
# lengthen the build for processors from before 2008.
target_compile_definitions(napgnn_cpu PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")
