#include "report/symbols/symbols.h"

#include "format/error.h"
#include "platform/paths.h"
#include "report/common/text.h"
#include "report/symbols/module_symbols.h"

namespace barrier::report {

class Symbols::Source final : public RecordSource {
public:
    Source(Symbols& symbols, std::unique_ptr<RecordSource> records)
        : symbols_(symbols), records_(std::move(records)) {}

    std::optional<Record> next() override {
        std::optional<Record> record = records_->next();
        if (auto* site = record ? std::get_if<CallSite>(&*record) : nullptr) {
            symbols_.resolve(*site);
        }
        return record;
    }

private:
    Symbols& symbols_;
    std::unique_ptr<RecordSource> records_;
};

class Symbols::Sink final : public RecordSink {
public:
    Sink(const Symbols& symbols, RecordSink& sink) : symbols_(symbols), sink_(sink) {}

    void write(const Record& record) override {
        const auto* site = std::get_if<CallSite>(&record);
        if (site != nullptr && symbols_.recorded_.contains(site->id)) {
            sink_.write(CallSite{site->id, symbols_.recorded_.at(site->id)});
        } else {
            sink_.write(record);
        }
    }

    void flush() override { sink_.flush(); }

private:
    const Symbols& symbols_;
    RecordSink& sink_;
};

Symbols::Symbols(std::filesystem::path trace) : trace_(std::move(trace)) {}
Symbols::~Symbols() = default;

TraceReader Symbols::open() {
    std::unique_ptr<RecordSource> records;
    try {
        records = open_records(trace_);
    } catch (const BadInput& error) {
        throw BadInput(platform::to_utf8(trace_) + ": " + error.what());
    }
    return {std::make_unique<Source>(*this, std::move(records)), platform::to_utf8(trace_)};
}

std::unique_ptr<RecordSink> Symbols::as_recorded(RecordSink& sink) const {
    return std::make_unique<Sink>(*this, sink);
}

void Symbols::resolve(CallSite& site) {
    const std::scoped_lock lock(resolving_);
    std::vector<StackFrame> frames;
    for (const StackFrame& frame : site.frames) {
        if (frame.module.empty() || !frame.file.empty() || !frame.function.empty()) {
            frames.push_back(frame);
            continue;
        }
        std::unique_ptr<ModuleSymbols>& module = modules_[frame.module];
        if (!module) {
            module = std::make_unique<ModuleSymbols>(frame.module);
        }
        const std::vector<StackFrame>& found = module->frames_at(frame.offset);
        frames.insert(frames.end(), found.begin(), found.end());
    }
    if (frames == site.frames) {
        recorded_.erase(site.id);
    } else {
        recorded_[site.id] = std::exchange(site.frames, std::move(frames));
    }
}

std::vector<std::string> Symbols::newer_modules() const {
    std::error_code error;
    const auto captured = std::filesystem::last_write_time(trace_, error);
    std::vector<std::string> newer;
    for (const auto& [path, module] : modules_) {
        if (module->gave_symbols() && std::filesystem::last_write_time(path, error) > captured) {
            newer.push_back(path);
        }
    }
    return newer;
}

void warn_of_newer_modules(const Symbols& symbols) {
    for (const std::string& module : symbols.newer_modules()) {
        warn(module + " is newer than the trace; if it was rebuilt, its call sites are wrong");
    }
}

} // namespace barrier::report
