// record-scenes DIR: writes the trace of every scene into a folder.
#include <cstdio>

#include "format/chunk_file.h"
#include "traces/scenes.h"

int main(int argc, char** argv) {
    using namespace barrier;
    if (argc != 2) {
        std::fputs("usage: record-scenes DIR\n", stderr);
        return 2;
    }
    try {
        for (const scenes::Scene& scene : scenes::all()) {
            const auto path = std::filesystem::path(argv[1]) / (std::string(scene.name) + ".fbs");
            scene.record(*create_chunk_file(path, Compression::Small));
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
    return 0;
}
