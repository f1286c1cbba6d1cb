// Turns the modules and offsets of a capture into functions, files and lines.
#pragma once

#include <map>
#include <mutex>

#include "format/io/trace_reader.h"

namespace barrier::report {

class ModuleSymbols;

/// Reads one trace with its call sites resolved, as far as the modules on this machine allow.
class Symbols {
public:
    explicit Symbols(std::filesystem::path trace);
    Symbols(const Symbols&) = delete;
    Symbols& operator=(const Symbols&) = delete;
    ~Symbols();

    /// This must outlive the reader. Several readers may run at once.
    TraceReader open();

    /// Passes records from open() on to `sink`, with their call sites as they were recorded.
    std::unique_ptr<RecordSink> as_recorded(RecordSink& sink) const;

    /// The modules that gave symbols but were written after the trace, and so may be another build.
    [[nodiscard]] std::vector<std::string> newer_modules() const;

private:
    class Source;
    class Sink;

    void resolve(CallSite& site);

    std::filesystem::path trace_;
    std::mutex resolving_;
    std::map<std::string, std::unique_ptr<ModuleSymbols>> modules_;
    /// The stacks that resolve() replaced.
    std::unordered_map<CallSiteId, std::vector<StackFrame>> recorded_;
};

/// Says on standard error which modules are newer than the trace.
void warn_of_newer_modules(const Symbols& symbols);

} // namespace barrier::report
