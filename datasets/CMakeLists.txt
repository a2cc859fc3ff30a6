# Data sets in memory. Inference needs this part and the algorithms, which use the standard library alone.
napgnn_layer(data
  SOURCES categories.cpp columns.cpp edge_transforms.cpp edges.cpp labels.cpp validate.cpp
          io/rows.cpp io/text.cpp io/unicode.cpp
  USES napgnn_core)
target_include_directories(napgnn_data PUBLIC ${PROJECT_SOURCE_DIR})
set_source_files_properties(validate.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
add_subdirectory(clrs)
add_subdirectory(salsa)
if(NAPGNN_INFERENCE_ONLY)
  return()
endif()

find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(CURL REQUIRED)
find_package(pugixml REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Boost 1.74 REQUIRED)

file(GLOB formats CONFIGURE_DEPENDS formats/*.cpp)
napgnn_layer(datasets
  SOURCES array_label.cpp attributes.cpp edge_counts.cpp edge_table.cpp fetch.cpp flat.cpp graph_builder.cpp layout.cpp
          load.cpp node_index.cpp pair_reader.cpp published.cpp settings.cpp splits.cpp statistics.cpp tables.cpp toy.cpp
          transforms.cpp
          io/archive.cpp io/array.cpp io/gzip.cpp io/hdf5_handle.cpp io/hdf5_mapping.cpp io/hdf5_reader.cpp
          io/hdf5_writer.cpp io/input.cpp io/json.cpp io/npy.cpp io/npz.cpp io/output.cpp io/pickle.cpp io/sha256.cpp
          io/table.cpp io/zip_directory.cpp
          ${formats}
  USES napgnn_data
  HIDES HDF5::HDF5 LibArchive::LibArchive ZLIB::ZLIB CURL::libcurl pugixml::pugixml nlohmann_json::nlohmann_json
        Boost::headers)

add_subdirectory(tasks)
add_subdirectory(generated)
