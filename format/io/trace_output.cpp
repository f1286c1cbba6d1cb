#include "format/io/trace_output.h"

#include <strings.h>

#include "format/file/chunk_file.h"
#include "format/error.h"
#include "format/text/text_form.h"

namespace barrier {

template <class F> void TraceOutput::naming_the_target(F work) {
    try {
        work();
    } catch (const BadInput& error) {
        // The sink's message starts with the temporary's name.
        throw BadInput(name_ + std::string(error.what()).substr(file_.temporary().native().size()));
    }
}

TraceOutput::TraceOutput(const std::filesystem::path& target)
    : name_(target.string()), is_text_(strcasecmp(target.extension().c_str(), ".json") == 0),
      file_(target) {
    naming_the_target([&] {
        sink_ = is_text_ ? create_text_form(file_.temporary())
                         : create_chunk_file(file_.temporary(), Compression::Small);
    });
}

void TraceOutput::write(const Record& record) {
    naming_the_target([&] { sink_->write(record); });
}

const std::filesystem::path& TraceOutput::close() {
    naming_the_target([&] {
        if (auto* text = dynamic_cast<TextFormSink*>(sink_.get())) {
            text->finish();
        } else if (sink_) {
            sink_->flush();
        }
    });
    sink_.reset();
    return file_.temporary();
}

void TraceOutput::commit() {
    close();
    file_.commit();
}

} // namespace barrier
