napgnn_layer(core SOURCES atomic_file.cpp csv.cpp dataset.cpp memory_pool.cpp names.cpp probe.cpp system_memory.cpp)
target_include_directories(napgnn_core PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
