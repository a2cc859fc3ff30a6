# Inference needs these two, which use the standard library alone.
napgnn_layer(graph FOLDER graph USES napgnn_core)
target_compile_options(napgnn_graph PRIVATE -fopenmp-simd)

napgnn_layer(clrs FOLDER generators/clrs USES napgnn_core)
# A fused multiply-add rounds once, which would make the samples depend on the processor.
target_compile_options(napgnn_clrs PRIVATE -ffp-contract=off)
# Most of the time goes to turning variables into floats, which -O2 does not vectorise.
set_source_files_properties(generators/clrs/recorder.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

if(NAPGNN_INFERENCE_ONLY)
  return()
endif()

find_package(HDF5 1.10.7 REQUIRED COMPONENTS C)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(CURL REQUIRED)
find_package(pugixml REQUIRED)

napgnn_layer(io FOLDER io
  USES napgnn_core
  HIDES HDF5::HDF5 LibArchive::LibArchive OpenSSL::Crypto ZLIB::ZLIB nlohmann_json::nlohmann_json)
target_compile_definitions(napgnn_io PRIVATE ZLIB_CONST)
napgnn_layer(transforms FOLDER transforms USES napgnn_graph HIDES Boost::headers)
napgnn_layer(formats FOLDER formats
  USES napgnn_transforms napgnn_io HIDES pugixml::pugixml nlohmann_json::nlohmann_json)
napgnn_layer(generators FOLDER generators EXCEPT /clrs/
  USES napgnn_clrs napgnn_io HIDES Boost::headers nlohmann_json::nlohmann_json)
target_compile_options(napgnn_generators PRIVATE -ffp-contract=off)
napgnn_layer(load FOLDER load USES napgnn_formats napgnn_generators HIDES CURL::libcurl)
