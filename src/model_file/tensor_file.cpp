#include "model_file/tensor_file.hpp"

#include <bit>
#include <nlohmann/json.hpp>

#include "core/atomic_file.hpp"
#include "core/fail.hpp"
#include "core/hash.hpp"
#include "core/version.hpp"

namespace napgnn {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

using Json = nlohmann::json;
using Metadata = std::map<std::string, std::string>;

constexpr size_t kLengthBytes = sizeof(uint64_t);
constexpr const char* kMetadata = "__metadata__";
constexpr const char* kChecksum = "checksum";

/// Of the contents rather than the bytes, so that it survives another program's saving them again.
std::string checksum(const Metadata& metadata, const std::map<std::string, StoredTensor>& tensors) {
  Hash hash;
  for (const auto& [key, text] : metadata) {
    if (key != kChecksum) hash.add(key).add(text);
  }
  for (const auto& [name, tensor] : tensors) hash.add(name).add(tensor.shape).add(tensor.values);
  return concat(std::hex, hash.value());
}

std::string_view bytes_of(const std::vector<float>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)};
}

StoredTensor read_tensor(const std::string& path, const std::string& name, const Json& entry,
                         std::string_view data) {
  if (entry.at("dtype") != "F32") fail(path, "the tensor ", name, " is not float32");
  StoredTensor tensor = {entry.at("shape").get<std::vector<int64_t>>()};
  const auto begin = entry.at("data_offsets").at(0).get<uint64_t>();
  const auto end = entry.at("data_offsets").at(1).get<uint64_t>();
  if (end > data.size()) fail(path, "the file is cut short, within the tensor ", name);
  double bytes = sizeof(float);
  for (const int64_t extent : tensor.shape) bytes *= extent < 0 ? NAN : static_cast<double>(extent);
  if (begin > end || bytes != static_cast<double>(end - begin)) {
    fail(path, "the file is damaged: the size of the tensor ", name, " does not fit its shape");
  }
  tensor.values.resize((end - begin) / sizeof(float));
  data.copy(reinterpret_cast<char*>(tensor.values.data()), end - begin, begin);
  return tensor;
}

void check_format(const TensorFile& file, FileFormat format) {
  const auto name = file.metadata.find("format");
  if (name == file.metadata.end() || name->second != format.name) {
    fail(file.path, "not a ", format.name, " file",
         name == file.metadata.end() ? "" : concat(": its format is '", name->second, "'"));
  }
  check_format_version(file.path, "the file", std::strtoll(file.text("format_version").c_str(), nullptr, 10),
                       format.version);
}

}  // namespace

const std::string& TensorFile::text(const std::string& key) const {
  const auto entry = metadata.find(key);
  if (entry == metadata.end()) fail(path, "the file is damaged: its metadata has no '", key, "'");
  return entry->second;
}

void write_tensor_file(const std::filesystem::path& path, FileFormat format, const TensorFile& file) {
  Metadata metadata = file.metadata;
  metadata["format"] = format.name;
  metadata["format_version"] = std::to_string(format.version);
  metadata[kChecksum] = checksum(metadata, file.tensors);
  Json header = {{kMetadata, metadata}};
  size_t offset = 0;
  for (const auto& [name, tensor] : file.tensors) {
    const size_t end = offset + bytes_of(tensor.values).size();
    header[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.append((kLengthBytes - text.size() % kLengthBytes) % kLengthBytes, ' ');  // Aligns the data.
  const uint64_t length = text.size();

  AtomicFile out(path);
  out.write({reinterpret_cast<const char*>(&length), kLengthBytes});
  out.write(text);
  for (const auto& entry : file.tensors) out.write(bytes_of(entry.second.values));
  out.commit();
}

TensorFile read_tensor_file(const std::filesystem::path& path, FileFormat format) {
  const std::string bytes = read_file(path);
  TensorFile file = {path.string()};
  if (bytes.size() <= kLengthBytes || bytes[kLengthBytes] != '{') {
    fail(file.path, "not a ", format.name, " file: it does not start as safetensors files do");
  }
  uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  const std::string_view rest = std::string_view(bytes).substr(kLengthBytes);
  if (length > rest.size()) fail(file.path, "the file is cut short, within its header");
  try {
    const Json header = Json::parse(rest.substr(0, length));
    if (header.contains(kMetadata)) file.metadata = header.at(kMetadata).get<Metadata>();
    check_format(file, format);
    for (const auto& entry : header.items()) {
      if (entry.key() == kMetadata) continue;
      file.tensors[entry.key()] = read_tensor(file.path, entry.key(), entry.value(), rest.substr(length));
    }
  } catch (const Json::exception&) {
    fail(file.path, "the file is damaged: its header is not a safetensors header");
  }
  // Someone who edits the weights on purpose removes the checksum.
  if (file.metadata.contains(kChecksum) && file.text(kChecksum) != checksum(file.metadata, file.tensors)) {
    fail(file.path, "the file is damaged: its contents do not match its checksum");
  }
  return file;
}

}  // namespace napgnn
