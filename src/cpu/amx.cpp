#include "cpu/amx.hpp"

#if defined(__x86_64__) && defined(__linux__)
#include <cpuid.h>
#include <immintrin.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace napgnn::cpu {
namespace {

/// The layout that LDTILECFG reads: eight tiles of 16 rows of 64 bytes.
struct alignas(64) TileConfig {
  uint8_t palette = 1;
  uint8_t reserved[15] = {};
  uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
  uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
};
constexpr TileConfig kTileConfig;

__attribute__((target("amx-tile"))) void begin_tiles() { _tile_loadconfig(&kTileConfig); }
__attribute__((target("amx-tile"))) void end_tiles() { _tile_release(); }

/// Tiles 0 to 3 are the quarters of the result, 4 and 5 the halves of a, and 6 and 7 those of b.
__attribute__((target("amx-tile,amx-bf16"))) void multiply_tiles(const float* a, const float* b,
                                                                 int64_t words, float* sums) {
  constexpr int64_t kHalf = TileUnit::kSide / 2;
  constexpr int64_t kRowBytes = TileUnit::kSide * sizeof(float);
  const int64_t a_row_bytes = words * static_cast<int64_t>(sizeof(float));
  asm volatile("" ::: "memory");  // g++ does not know that a tile's load reads memory.
  _tile_zero(0);
  _tile_zero(1);
  _tile_zero(2);
  _tile_zero(3);
  for (int64_t word = 0; word < words; word += TileUnit::kWords) {
    _tile_loadd(4, a + word, a_row_bytes);
    _tile_loadd(6, b + word * TileUnit::kSide, kRowBytes);
    _tile_dpbf16ps(0, 4, 6);
    _tile_loadd(7, b + word * TileUnit::kSide + kHalf, kRowBytes);
    _tile_dpbf16ps(1, 4, 7);
    _tile_loadd(5, a + kHalf * words + word, a_row_bytes);
    _tile_dpbf16ps(2, 5, 6);
    _tile_dpbf16ps(3, 5, 7);
  }
  _tile_stored(0, sums, kRowBytes);
  _tile_stored(1, sums + kHalf, kRowBytes);
  _tile_stored(2, sums + kHalf * TileUnit::kSide, kRowBytes);
  _tile_stored(3, sums + kHalf * TileUnit::kSide + kHalf, kRowBytes);
}

bool may_use_tiles() {
  constexpr unsigned kBfloat16AndTiles = 1U << 22 | 1U << 24;
  constexpr int kRequestPermission = 0x1023;  // ARCH_REQ_XCOMP_PERM
  constexpr int kTileData = 18;               // XFEATURE_XTILEDATA
  unsigned a = 0, b = 0, c = 0, d = 0;
  return __get_cpuid_count(7, 0, &a, &b, &c, &d) != 0 && (d & kBfloat16AndTiles) == kBfloat16AndTiles &&
         syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
}

}  // namespace

const TileUnit* find_amx() {
  static constexpr TileUnit kAmx = {begin_tiles, end_tiles, multiply_tiles};
  static const bool allowed = may_use_tiles();
  return allowed ? &kAmx : nullptr;
}

}  // namespace napgnn::cpu
#else
const napgnn::cpu::TileUnit* napgnn::cpu::find_amx() { return nullptr; }
#endif
