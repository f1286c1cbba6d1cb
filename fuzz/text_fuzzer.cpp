// The input is a text trace.
#include "fuzz/exercise.h"
#include "platform/temporaries.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace barrier;
    const std::filesystem::path file = platform::file_in_memory({data, size});
    fuzz::exercise([&] { return TraceReader(file); }, size);
    return 0;
}
