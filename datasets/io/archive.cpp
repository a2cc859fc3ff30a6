#include "datasets/io/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <exception>
#include <system_error>

#include "core/fail.hpp"
#include "datasets/io/array.hpp"

namespace napgnn {
namespace {

constexpr size_t kBlockBytes = 1 << 16;
constexpr int64_t kLargestReserve = 256
                                    << 20;  // Past this, a declared size is believed only as data arrives.

/// libarchive converts names to the thread's locale, and loses those that the "C" locale cannot spell.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

std::string cause_of(archive* handle) {
  const char* const text = archive_error_string(handle);
  const std::string cause = text == nullptr ? "no reason given" : text;
  return cause.substr(0, cause.find('\n'));
}

/// One pass over the files of an archive.
class Scan {
 public:
  explicit Scan(const std::filesystem::path& path) : path_(path) {
    // The streaming zip reader would take a file that was cut short for a whole one.
    archive_read_support_format_zip_seekable(get());
    archive_read_support_format_tar(get());
    archive_read_support_filter_gzip(get());
    archive_read_set_format_option(get(), "zip", "mac-ext", nullptr);
    if (archive_read_open_filename(get(), path.c_str(), kBlockBytes) == ARCHIVE_OK) return;
    const int number = archive_errno(get());
    if (number == ENOENT || number == EACCES) fail_to_read(path, {number, std::generic_category()});
    const bool zip = path.extension() != ".tar" && path.extension() != ".gz" && path.extension() != ".tgz";
    fail(path_, "the archive is truncated or not a complete ", zip ? "zip" : "tar", " file");
  }

  bool next() {
    for (;;) {
      const int status = archive_read_next_header(get(), &entry_);
      if (status == ARCHIVE_EOF) return false;
      if ((status != ARCHIVE_OK && status != ARCHIVE_WARN) || archive_entry_pathname(entry_) == nullptr) {
        fail(path_, "the archive is damaged or truncated (", cause_of(get()), ")");
      }
      if (archive_entry_filetype(entry_) != AE_IFDIR) return true;
      // A folder with contents is a file whose type was damaged, and must not vanish.
      if (archive_entry_size(entry_) > 0 && is_zip()) fail(path_, "the archive is damaged at ", name());
    }
  }

  bool is_zip() const { return (archive_format(get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP; }

  bool is_gzipped() const { return archive_filter_code(get(), 0) == ARCHIVE_FILTER_GZIP; }

  std::string name() const { return archive_entry_pathname(entry_); }

  std::string contents() {
    const std::string where = path_ + ": " + name();
    if (archive_entry_is_encrypted(entry_) != 0) fail(where, "it is encrypted; unpack the archive first");
    if (archive_entry_filetype(entry_) != AE_IFREG || archive_entry_hardlink(entry_) != nullptr) {
      fail(where, "it is a link or a special file; unpack the archive first");
    }
    require_memory(where, archive_entry_size(entry_));
    std::string bytes;
    bytes.reserve(std::clamp<int64_t>(archive_entry_size(entry_), 0, kLargestReserve));
    std::string block(kBlockBytes, '\0');
    while (const la_ssize_t count = archive_read_data(get(), block.data(), block.size())) {
      if (count < 0) fail(where, "the archive is damaged or truncated (", cause_of(get()), ")");
      if (std::ssize(bytes) + count > archive_entry_size(entry_))
        fail(where, "the archive is damaged: the file is longer than it declares");
      bytes.append(block.data(), count);
    }
    return bytes;
  }

 private:
  archive* get() const { return handle_.get(); }

  std::string path_;
  Utf8Locale locale_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
  archive_entry* entry_ = nullptr;
};

/// libarchive does not verify a gzip stream's checksum, and tar has none for its contents.
void check_gzip(const std::filesystem::path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  std::string block(kBlockBytes, '\0');
  for (int count = 1; count > 0;) count = gzread(file.get(), block.data(), kBlockBytes);
  int status = Z_ERRNO;
  gzerror(file.get(), &status);
  if (status != Z_OK) fail(path.string(), "the archive is damaged or truncated (its checksum is wrong)");
}

}  // namespace

bool Archive::recognises(std::string_view head) {
  constexpr size_t kTarMagicAt = 257;
  return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06") || head.starts_with("\x1F\x8B") ||
         (head.size() > kTarMagicAt && head.substr(kTarMagicAt).starts_with("ustar") &&
          head.find('\0') < kTarMagicAt);
}

Archive::Archive(std::filesystem::path path) : path_(std::move(path)) {
  Scan scan(path_);
  while (scan.next()) names_.push_back(scan.name());
  if (scan.is_gzipped()) check_gzip(path_);
}

std::string Archive::read(const std::string& name) const {
  for (Scan scan(path_); scan.next();) {
    if (scan.name() == name) return scan.contents();
  }
  fail(path_.string(), name, ": it is missing");
}

struct ZipWriter::State {
  explicit State(const Destination& destination) : path(destination.path), output(destination) {}

  /// No exception may cross libarchive, and it leaks if told of a failure, so check() reports one afterwards.
  static la_ssize_t deliver(archive* /*handle*/, void* self, const void* bytes, size_t count) {
    State& state = *static_cast<State*>(self);
    try {
      if (!state.failure) state.output.write({static_cast<const char*>(bytes), count});
    } catch (...) {
      state.failure = std::current_exception();
    }
    return static_cast<la_ssize_t>(count);
  }

  void check(la_ssize_t result) const {
    if (failure) std::rethrow_exception(failure);
    if (result < 0) fail(path, "cannot write: ", cause_of(handle.get()));
  }

  void require_full_member() const {
    if (missing != 0) fail(path, member, ": ", missing, " bytes were never written");
  }

  std::string path;
  AtomicFile output;
  std::exception_ptr failure;
  std::string member;
  int64_t missing = 0;
  std::unique_ptr<archive, int (*)(archive*)> handle{archive_write_new(), archive_write_free};
};

ZipWriter::ZipWriter(const Destination& destination) : state_(std::make_unique<State>(destination)) {
  const Utf8Locale locale;
  archive* const handle = state_->handle.get();
  state_->check(archive_write_set_format_zip(handle));
  state_->check(archive_write_set_format_option(handle, "zip", "compression-level", "1"));
  state_->check(archive_write_set_bytes_per_block(handle, kBlockBytes));
  state_->check(archive_write_set_bytes_in_last_block(handle, 1));
  state_->check(archive_write_open(handle, state_.get(), nullptr, State::deliver, nullptr));
}

ZipWriter::~ZipWriter() = default;

void ZipWriter::begin(const std::string& name, int64_t size) {
  state_->require_full_member();
  const Utf8Locale locale;
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), size);
  state_->check(archive_write_header(state_->handle.get(), entry.get()));
  state_->member = name;
  state_->missing = size;
}

void ZipWriter::append(std::string_view bytes) {
  if (std::ssize(bytes) > state_->missing) fail(state_->path, state_->member, ": more bytes than declared");
  state_->missing -= std::ssize(bytes);
  for (size_t done = 0; done < bytes.size(); done += kBlockBytes) {
    const std::string_view block = bytes.substr(done, kBlockBytes);
    state_->check(archive_write_data(state_->handle.get(), block.data(), block.size()));
  }
}

void ZipWriter::commit() {
  state_->require_full_member();
  state_->check(archive_write_close(state_->handle.get()));
  state_->output.commit();
}

}  // namespace napgnn
