// record-scenes DIR: writes the trace of every scene into a folder.
#include <cstdio>

#include "format/file/chunk_file.h"
#include "traces/scenes.h"

int main(int argc, char** argv) {
    using namespace barrier;
    if (argc != 2) {
        std::fputs("usage: record-scenes DIR\n", stderr);
        return 2;
    }
    try {
        const std::filesystem::path folder = argv[1];
        for (const auto list : {scenes::all(), scenes::modern()}) {
            for (const scenes::Scene& scene : list) {
                const std::string file = std::string(scene.name) + ".fbs";
                scene.record(*create_chunk_file(folder / file, Compression::Small));
            }
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
    return 0;
}
