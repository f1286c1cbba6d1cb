#include "format/file/chunk_file.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fmt/core.h>
#include <xxhash.h>
#include <zstd.h>

#include "format/error.h"
#include "format/file/chunk_codec.h"
#include "format/file/read_progress.h"
#include "platform/files.h"
#include "platform/paths.h"

namespace barrier {
namespace {

constexpr std::string_view magic = "\x89"
                                   "BARRIER";
constexpr std::uint32_t max_chunk_bytes = 512U << 20U;
constexpr std::size_t chunk_target_bytes = 256U << 10U;
constexpr int max_window_log = 25;

struct FileHeader {
    char magic[8];
    std::uint32_t version;
    std::uint32_t check;
};

struct ChunkHeader {
    std::uint32_t stored_bytes;
    std::uint32_t plain_bytes;
    std::uint32_t payload_check;
    std::uint32_t check;
};

std::uint32_t checksum(const void* bytes, std::size_t size, std::uint64_t seed) {
    return static_cast<std::uint32_t>(XXH3_64bits_withSeed(bytes, size, seed));
}

/// A header has its own check, so that a damaged size is not mistaken for a file that was cut off.
/// Seeding it with the chunk's number finds chunks that were dropped or swapped.
template <class Header> std::uint32_t header_check(const Header& header, std::uint64_t seed) {
    return checksum(&header, offsetof(Header, check), seed);
}

struct Release {
    void operator()(std::FILE* file) const { std::fclose(file); }
    void operator()(ZSTD_CCtx* context) const { ZSTD_freeCCtx(context); }
    void operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }
};

class ChunkWriter final : public RecordSink {
public:
    ChunkWriter(const std::filesystem::path& path, Compression compression)
        : name_(platform::to_utf8(path)), zstd_(ZSTD_createCCtx()),
          file_(platform::open_to_write(path)) {
        if (!file_) {
            fail(std::strerror(errno));
        }
        // Unbuffered, so that a forked child has nothing of ours to write again when it exits.
        std::setvbuf(file_.get(), nullptr, _IONBF, 0);
        const bool fast = compression == Compression::Fast;
        ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, fast ? 1 : 6);
        ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_windowLog, fast ? 22 : 23);
        FileHeader header{.version = format_version};
        std::copy(magic.begin(), magic.end(), header.magic);
        header.check = header_check(header, 0);
        put(&header, sizeof header);
    }

    void write(const Record& record) override {
        encoder_.add(record);
        if (encoder_.size() >= chunk_target_bytes || std::holds_alternative<End>(record)) {
            flush();
        }
    }

    void flush() override {
        if (!file_) {
            throw BadInput(failure_);
        }
        if (encoder_.empty()) {
            return;
        }
        const std::span<const std::uint8_t> plain = encoder_.finish();
        if (plain.size() > max_chunk_bytes) {
            fail("a record is larger than 512 MiB");
        }
        const std::size_t room = sizeof(ChunkHeader) + ZSTD_compressBound(plain.size()) + 64;
        stored_.resize(std::max(stored_.size(), room));
        ZSTD_inBuffer in{plain.data(), plain.size(), 0};
        ZSTD_outBuffer out{&stored_[sizeof(ChunkHeader)], room - sizeof(ChunkHeader), 0};
        if (ZSTD_compressStream2(zstd_.get(), &out, &in, ZSTD_e_flush) != 0) {
            fail("compression failed");
        }
        ChunkHeader header{static_cast<std::uint32_t>(out.pos),
                           static_cast<std::uint32_t>(plain.size()), checksum(out.dst, out.pos, 0)};
        header.check = header_check(header, ++chunks_);
        std::memcpy(stored_.data(), &header, sizeof header);
        put(stored_.data(), sizeof header + out.pos);
    }

private:
    void put(const void* bytes, std::size_t size) {
        if (std::fwrite(bytes, 1, size, file_.get()) != size) {
            fail(std::strerror(errno));
        }
    }

    /// Closes the file: anything written after a torn chunk would make it look damaged.
    [[noreturn]] void fail(std::string_view cause) {
        failure_ = fmt::format("{}: can't write: {}", name_, cause);
        file_.reset();
        throw BadInput(failure_);
    }

    std::string name_;
    std::string failure_;
    std::unique_ptr<ZSTD_CCtx, Release> zstd_;
    std::unique_ptr<std::FILE, Release> file_;
    ChunkEncoder encoder_;
    std::vector<std::uint8_t> stored_;
    std::uint64_t chunks_ = 0;
};

/// Room that is not cleared first, so a size that a header only claims costs no memory.
class Scratch {
public:
    std::uint8_t* reserve(std::size_t size) {
        if (size > size_) {
            bytes_.reset();
            bytes_ = std::make_unique_for_overwrite<std::uint8_t[]>(size);
            size_ = size;
        }
        return bytes_.get();
    }

private:
    std::unique_ptr<std::uint8_t[]> bytes_;
    std::size_t size_ = 0;
};

class ChunkReader final : public RecordSource {
public:
    explicit ChunkReader(const std::filesystem::path& path)
        : zstd_(ZSTD_createDCtx()), file_(platform::open_to_read(path)) {
        if (!file_) {
            throw BadInput(std::strerror(errno));
        }
        std::error_code unknown;
        size_ = std::filesystem::file_size(path, unknown);
        FileHeader header{};
        if (!get(&header, sizeof header)) {
            throw BadInput("the trace is cut off inside its header");
        }
        if (header.check != header_check(header, 0) || header.version == 0) {
            throw BadInput("the trace is damaged: its header fails its checksum");
        }
        if (header.version > format_version) {
            throw BadInput(fmt::format("the trace has format version {}, and this barrier-tool "
                                       "reads up to {}; use a newer one",
                                       header.version, format_version));
        }
        ZSTD_DCtx_setParameter(zstd_.get(), ZSTD_d_windowLogMax, max_window_log);
    }

    std::optional<Record> next() override {
        while (position_ == chunk_.records.size()) {
            if (!read_chunk()) {
                return std::nullopt;
            }
        }
        Record& record = chunk_.records[position_++].record;
        ended_ = std::holds_alternative<End>(record);
        return std::move(record);
    }

private:
    bool get(void* bytes, std::size_t size) {
        const std::size_t got = std::fread(bytes, 1, size, file_.get());
        if (std::ferror(file_.get()) != 0) {
            throw BadInput(std::strerror(errno));
        }
        if (ended_ && got != 0) {
            throw BadInput("the trace is damaged: there are bytes after its end");
        }
        read_ += got;
        return got == size;
    }

    bool read_chunk() {
        ChunkHeader header{};
        if (!get(&header, sizeof header)) {
            return false;
        }
        if (header.check != header_check(header, ++chunks_)) {
            damaged("fails its checksum");
        }
        if (header.plain_bytes > max_chunk_bytes ||
            header.stored_bytes > ZSTD_compressBound(header.plain_bytes) + 64) {
            damaged("is larger than the limit of 512 MiB");
        }
        std::uint8_t* const stored = stored_.reserve(std::size_t{header.stored_bytes} + 1);
        if (!get(stored, header.stored_bytes)) {
            return false;
        }
        if (header.payload_check != checksum(stored, header.stored_bytes, 0)) {
            damaged("fails its checksum");
        }
        // One byte to spare shows a chunk that unpacks to more than it says.
        const std::size_t room = std::size_t{header.plain_bytes} + 1;
        std::uint8_t* const plain = plain_.reserve(room);
        ZSTD_inBuffer in{stored, header.stored_bytes, 0};
        ZSTD_outBuffer out{plain, room, 0};
        const std::size_t status = ZSTD_decompressStream(zstd_.get(), &out, &in);
        if (ZSTD_isError(status) != 0 || in.pos != in.size || out.pos != header.plain_bytes) {
            damaged("does not decompress to its stated size");
        }
        chunk_ = decode_chunk({plain, out.pos});
        position_ = 0;
        if (on_read_progress != nullptr) {
            on_read_progress(read_, std::max(read_, size_));
        }
        return true;
    }

    [[noreturn]] void damaged(std::string_view cause) const {
        throw BadInput(fmt::format("the trace is damaged: chunk {} {}", chunks_, cause));
    }

    std::unique_ptr<ZSTD_DCtx, Release> zstd_;
    std::unique_ptr<std::FILE, Release> file_;
    Scratch stored_;
    Scratch plain_;
    std::uint64_t read_ = 0;
    std::uint64_t size_ = 0;
    Chunk chunk_;
    std::size_t position_ = 0;
    std::uint64_t chunks_ = 0;
    bool ended_ = false;
};

} // namespace

std::unique_ptr<RecordSink> create_chunk_file(const std::filesystem::path& path,
                                              Compression compression) {
    return std::make_unique<ChunkWriter>(path, compression);
}

bool starts_like_chunk_file(std::string_view first_bytes) {
    return !first_bytes.empty() && magic.starts_with(first_bytes.substr(0, magic.size()));
}

std::unique_ptr<RecordSource> open_chunk_file(const std::filesystem::path& path) {
    return std::make_unique<ChunkReader>(path);
}

} // namespace barrier
