find_package(hwy 1.0 CONFIG REQUIRED)
find_package(Threads REQUIRED)

napgnn_layer(cpu USES napgnn_backend HIDES hwy::hwy Threads::Threads)
# Each includes itself once for every vector target.
file(GLOB kernels CONFIGURE_DEPENDS simd/*.cpp)
set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(napgnn_cpu PRIVATE -fno-math-errno -fopenmp-simd)
# The kernels keep vectors in arrays, which SVE's types forbid; NEON runs wherever SVE does. SSSE3 would
# lengthen the build for processors from before 2008.
target_compile_definitions(napgnn_cpu PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV|HWY_SSSE3)")
