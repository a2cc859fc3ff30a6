target_sources(napgnn_clrs PRIVATE distributed.cpp recipes.cpp)
if(NAPGNN_INFERENCE_ONLY)
  return()
endif()

find_package(Boost 1.74 CONFIG REQUIRED)
napgnn_layer(salsa SOURCES delaunay.cpp random_graphs.cpp score.cpp USES napgnn_clrs HIDES Boost::headers)
target_compile_options(napgnn_salsa PRIVATE -ffp-contract=off)
