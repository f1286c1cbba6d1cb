// The speed of comparing two 4K RGBA images in memory.
#include <algorithm>

#include <benchmark/benchmark.h>

#include "replay/diff/outputs.h"

namespace barrier {
namespace {

/// The argument is the number of pixels that differ.
void compare_images(benchmark::State& state) {
    constexpr std::uint32_t width = 3840;
    constexpr std::uint32_t height = 2160;
    replay::Picture picture{width, height, 4, replay::SampleType::Uint8};
    picture.bytes.assign(std::size_t{4} * width * height, 7);
    const replay::OutputContent a = picture;
    std::fill_n(picture.bytes.rbegin(), 4 * state.range(0), 8);
    const replay::OutputContent b = picture;
    for ([[maybe_unused]] const auto step : state) {
        benchmark::DoNotOptimize(replay::compare(a, b, {}));
    }
    state.SetItemsProcessed(state.iterations() * width * height);
}

BENCHMARK(compare_images)->Arg(0)->Arg(1)->Arg(3840 * 2160)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace barrier
