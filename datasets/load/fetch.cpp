#include <curl/curl.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <memory>
#include <thread>

#include "core/text.hpp"
#include "datasets/io/output.hpp"
#include "datasets/io/sha256.hpp"
#include "datasets/load/load.hpp"
#include "datasets/load/published.hpp"

namespace napgnn {
namespace {

constexpr int kAttempts = 4;
constexpr std::chrono::milliseconds kFirstPause{250};  // Each later one is three times as long.
constexpr std::chrono::seconds kLongestPause{120};
constexpr long kStallSeconds = 30;
constexpr size_t kLargestFile = size_t{1} << 30;  // The largest that is listed has some 40 MB.

const char* variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

/// Null to keep libcurl's own. Unlike the curl command, the library reads no variable; and one that a wheel
/// brings knows only where the system that built it keeps them.
const char* certificates([[maybe_unused]] CURL* curl) {
  for (const char* name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (const char* const path = variable(name)) return path;
  }
  std::error_code unknown;
  const char* built_in = nullptr;
#if LIBCURL_VERSION_NUM >= 0x075400
  curl_easy_getinfo(curl, CURLINFO_CAINFO, &built_in);
#endif
  if (built_in != nullptr && std::filesystem::exists(built_in, unknown)) return nullptr;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::filesystem::exists(path, unknown)) return path;
  }
  return nullptr;
}

/// One attempt at one file.
class Transfer {
 public:
  Transfer(const std::string& address, const std::string& name, const FetchProgress& progress)
      : name_(name), progress_(progress) {
    const std::unique_ptr<CURL, void (*)(CURL*)> curl(curl_easy_init(), curl_easy_cleanup);
    if (!curl) fail(address, "libcurl cannot start");
    std::array<char, CURL_ERROR_SIZE> detail{};
    const auto set = [&curl](CURLoption option, auto value) { curl_easy_setopt(curl.get(), option, value); };
    set(CURLOPT_URL, address.c_str());
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 10L);
#if LIBCURL_VERSION_NUM >= 0x075500
    set(CURLOPT_REDIR_PROTOCOLS_STR, address.starts_with("https:") ? "https" : "http,https");
#else
    set(CURLOPT_REDIR_PROTOCOLS,
        long{CURLPROTO_HTTPS | (address.starts_with("https:") ? 0 : CURLPROTO_HTTP)});
#endif
    if (const char* const bundle = certificates(curl.get())) set(CURLOPT_CAINFO, bundle);
    if (const char* const folder = variable("SSL_CERT_DIR")) set(CURLOPT_CAPATH, folder);
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_FAILONERROR, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, kStallSeconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, kStallSeconds);
    set(CURLOPT_USERAGENT, "napgnn");
    set(CURLOPT_ERRORBUFFER, detail.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
    set(CURLOPT_XFERINFOFUNCTION, &Transfer::report);
    set(CURLOPT_XFERINFODATA, this);
    const CURLcode code = curl_easy_perform(curl.get());
    if (failure_) std::rethrow_exception(failure_);
    if (code == CURLE_ABORTED_BY_CALLBACK) fail(address, "stopped");
    if (code == CURLE_OK) return;
    long status = 0;
    curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
    long of_proxy = 0;
    curl_easy_getinfo(curl.get(), CURLINFO_HTTP_CONNECTCODE, &of_proxy);
    curl_off_t seconds = 0;
    curl_easy_getinfo(curl.get(), CURLINFO_RETRY_AFTER, &seconds);
    asked_pause = std::chrono::seconds(std::min<curl_off_t>(seconds, INT32_MAX));
    if (of_proxy >= 400) status = of_proxy;
    const bool refused = code == CURLE_HTTP_RETURNED_ERROR || of_proxy >= 400;
    problem = status == 407       ? "the proxy answered 407: it needs a user and a password, as in "
                                    "https_proxy=http://USER:PASSWORD@HOST:PORT"
              : refused           ? concat(of_proxy >= 400 ? "the proxy" : "the server", " answered ", status)
              : detail[0] != '\0' ? detail.data()
                                  : curl_easy_strerror(code);
    lasting = refused ? status < 500 && status != 408 && status != 429
                      : code == CURLE_URL_MALFORMAT || code == CURLE_UNSUPPORTED_PROTOCOL ||
                            code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_FILE_COULDNT_READ_FILE ||
                            code == CURLE_SSL_CACERT_BADFILE;
    if (code == CURLE_PEER_FAILED_VERIFICATION)
      problem += "; SSL_CERT_FILE names a file of certificates to trust";
    if (asked_pause > kLongestPause) {
      problem += concat(", and asks to wait ", seconds, " seconds");
      lasting = true;
    }
  }

  std::string bytes;
  std::string problem;   ///< Empty if it arrived.
  bool lasting = false;  ///< Whether another attempt would be in vain.
  std::chrono::milliseconds asked_pause{};

 private:
  // No exception may cross libcurl.
  static size_t receive(char* data, size_t /*one*/, size_t count, void* self) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    try {
      if (transfer.bytes.append(data, count).size() > kLargestFile)
        fail(transfer.name_, "it is larger than the limit of 1 GiB");
      return count;
    } catch (...) {
      transfer.failure_ = std::current_exception();
      return 0;
    }
  }

  static int report(void* self, curl_off_t total, curl_off_t done, curl_off_t /*to_send*/,
                    curl_off_t /*sent*/) {
    Transfer& transfer = *static_cast<Transfer*>(self);
    try {
      return !transfer.progress_ || transfer.progress_(transfer.name_, done, total) ? 0 : 1;
    } catch (...) {
      transfer.failure_ = std::current_exception();
      return 1;
    }
  }

  const std::string& name_;
  const FetchProgress& progress_;
  std::exception_ptr failure_;
};

std::string download(const std::string& base, const PublishedSet::File& file, const FetchProgress& progress,
                     const Notify& notify) {
  const std::string address = base + "/" + file.name;
  auto pause = kFirstPause;
  for (int attempt = 1;; ++attempt, pause *= 3) {
    Transfer transfer(address, file.name, progress);
    if (transfer.problem.empty() && !file.sha256.empty() && sha256(transfer.bytes) != file.sha256)
      transfer.problem = "what arrived does not have the publisher's SHA-256 checksum";
    if (transfer.problem.empty()) return std::move(transfer.bytes);
    if (transfer.lasting || attempt == kAttempts)
      fail(address, transfer.problem, attempt > 1 ? concat(" (", attempt, " attempts)") : "",
           "; nothing was kept");
    notify(concat(address, ": ", transfer.problem, "; trying again"));
    constexpr std::chrono::milliseconds kSlice{50};
    for (auto left = std::max(pause, transfer.asked_pause); left.count() > 0; left -= kSlice) {
      if (progress && !progress(file.name, 0, 0)) fail(address, "stopped");
      std::this_thread::sleep_for(kSlice);
    }
  }
}

void check_counts(const PublishedSet& set, const std::filesystem::path& folder, const std::string& base) {
  Dataset data;
  try {
    data = load_dataset(set.files.size() == 1 ? folder / set.files[0].name : folder, {});
  } catch (const Error& error) {
    std::string cause = error.what();
    if (cause.starts_with(folder.native() + "/")) cause.erase(0, folder.native().size() + 1);
    fail(base, "what arrived cannot be read, and nothing was kept: ", cause);
  }
  if (data.num_graphs() == set.graphs && (set.nodes == 0 || data.num_nodes() == set.nodes)) return;
  fail(base, "what arrived has ", counted(data.num_graphs(), "graph"), " and ",
       counted(data.num_nodes(), "node"), ", but ", set.name, " has ", counted(set.graphs, "graph"),
       set.nodes == 0 ? "" : " and " + counted(set.nodes, "node"), "; nothing was kept");
}

}  // namespace

void fetch(const PublishedSet& set, const FetchProgress& progress, const Notify& notify) {
  const char* const mirror = variable("NAPGNN_MIRROR");
  std::string base = mirror != nullptr ? mirror : set.base;
  while (base.ends_with('/')) base.pop_back();
  const std::filesystem::path target = cache_folder(set);
  std::error_code error;
  std::filesystem::create_directories(target.parent_path(), error);
  if (error)
    fail(target.parent_path().string(), "cannot write: ", error.message(),
         "; NAPGNN_CACHE chooses another folder");
  remove_stale_temporaries(target);
  FolderOutput folder(target);
  for (const PublishedSet::File& file : set.files)
    write_file(folder / file.name, download(base, file, progress, notify));
  check_counts(set, folder.temporary_path(), base);
  folder.commit();
}

}  // namespace napgnn
