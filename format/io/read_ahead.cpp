#include "format/io/read_ahead.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "format/file/read_progress.h"
#include "format/io/valid_shaders.h"

namespace barrier {
namespace {

constexpr std::size_t batch_bytes = 1 << 20;
constexpr std::size_t most_waiting_bytes = 4 * batch_bytes;

struct Batch {
    std::vector<Record> records;
    std::size_t bytes = 0;
    std::uint64_t done = 0;
    std::uint64_t total = 0;
    bool is_last = false;
    std::exception_ptr error;
};

/// Near enough to bound what waits.
std::size_t rough_bytes(const Record& record) {
    return sizeof(Record) +
           std::visit(Overloaded{[](const CommandList& list) {
                                     return list.commands.size() * sizeof(Command);
                                 },
                                 [](const Shader& shader) {
                                     return 4 * shader.spirv.size() + shader.bytecode.size();
                                 },
                                 [](const Blob& blob) { return blob.bytes.size(); },
                                 [](const BindGroup& group) {
                                     return group.descriptors.size() * sizeof(Descriptor);
                                 },
                                 [](const auto&) { return std::size_t{0}; }},
                      record);
}

class ReadAhead final : public RecordSource {
public:
    explicit ReadAhead(std::unique_ptr<RecordSource> source) : source_(std::move(source)) {}
    ReadAhead(const ReadAhead&) = delete;
    ReadAhead& operator=(const ReadAhead&) = delete;

    ~ReadAhead() override {
        if (worker_.joinable()) {
            with_lock([&] { is_stopping_ = true; });
            worker_.join();
        }
    }

    std::optional<Record> next() override {
        // Some callers want only the first record.
        if (!std::exchange(has_started_, true)) {
            return source_->next();
        }
        while (position_ == current_.records.size()) {
            if (current_.error) {
                std::rethrow_exception(current_.error);
            }
            if (current_.is_last) {
                return std::nullopt;
            }
            take_batch();
        }
        return std::move(current_.records[position_++]);
    }

private:
    void with_lock(const auto& change) {
        {
            const std::scoped_lock lock(mutex_);
            change();
        }
        changed_.notify_one();
    }

    void take_batch() {
        if (!worker_.joinable()) {
            worker_ = std::thread([this] { work(); });
        }
        {
            std::unique_lock lock(mutex_);
            changed_.wait(lock, [&] { return !ready_.empty(); });
        }
        with_lock([&] {
            current_ = std::move(ready_.front());
            ready_.pop_front();
            waiting_bytes_ -= current_.bytes;
        });
        position_ = 0;
        if (on_read_progress != nullptr && current_.total != 0) {
            on_read_progress(current_.done, current_.total);
        }
    }

    Batch read_batch() {
        thread_local std::pair<std::uint64_t, std::uint64_t> progress;
        on_read_progress = [](std::uint64_t done, std::uint64_t total) {
            progress = {done, total};
        };
        Batch batch;
        try {
            while (batch.bytes < batch_bytes && !batch.is_last) {
                std::optional<Record> record = source_->next();
                batch.is_last = !record;
                if (record) {
                    batch.bytes += rough_bytes(batch.records.emplace_back(std::move(*record)));
                }
            }
            std::vector<const Shader*> shaders;
            for (const Record& record : batch.records) {
                if (const auto* shader = std::get_if<Shader>(&record)) {
                    shaders.push_back(shader);
                }
            }
            validate_shaders(shaders);
        } catch (...) {
            batch.error = std::current_exception();
            batch.is_last = true;
        }
        std::tie(batch.done, batch.total) = progress;
        return batch;
    }

    void work() {
        for (bool is_over = false; !is_over;) {
            Batch batch = read_batch();
            is_over = batch.is_last;
            with_lock([&] {
                waiting_bytes_ += batch.bytes;
                ready_.push_back(std::move(batch));
            });
            std::unique_lock lock(mutex_);
            changed_.wait(lock, [&] {
                return is_over || is_stopping_ || waiting_bytes_ < most_waiting_bytes;
            });
            is_over |= is_stopping_;
        }
    }

    std::unique_ptr<RecordSource> source_;
    Batch current_;
    std::size_t position_ = 0;
    bool has_started_ = false;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Batch> ready_;
    std::size_t waiting_bytes_ = 0;
    bool is_stopping_ = false;
    std::thread worker_;
};

} // namespace

std::unique_ptr<RecordSource> read_ahead(std::unique_ptr<RecordSource> source) {
    return std::make_unique<ReadAhead>(std::move(source));
}

} // namespace barrier
