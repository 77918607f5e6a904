/* Reads each file or text once, and passes on its documents according to its role. */
#include "sim/load/classify.h"
#include "sim/load/loader.h"

/* The state of reading one path or text. Includes create nested contexts. */
struct source_context {
    struct loader *loader;
    enum source_role role;
    bool on_disk;
    bool stopped;
    symbol_t file; /* NULL between files */
    uint32_t file_index;
    bool seen_before;
};

bool loader_must_stop(const struct loader *loader)
{
    return loader->out->errors.count > loader->provisional_error_count &&
           !loader->options.all_errors;
}

/* Returns the canonical form of `path`. */
static symbol_t get_real_path(struct loader *loader, const char *path)
{
    char *real = realpath(path, NULL);
    symbol_t name = intern_string(loader->in.interner, real ? real : path);
    free(real);
    return name;
}

static void enter_file(struct source_context *source, const char *file)
{
    struct loader *loader = source->loader;
    if (source->file)
        return;
    source->file = intern_string(loader->in.interner, file);
    source->seen_before = false;
    if (source->on_disk && source->role == ROLE_INPUT) {
        symbol_t real = get_real_path(loader, file);
        source->seen_before = map_get(&loader->files_read, real, NULL);
        map_put(&loader->files_read, real, NULL, loader);
    }
    source->file_index = loader->out->input.files.count;
    if (!source->seen_before)
        VECTOR_PUSH(&loader->out->input.files, (struct input_file){.name = source->file});
}

static void on_file_done(void *context, const char *file, uint64_t bytes, uint32_t crc32)
{
    struct source_context *source = context;
    enter_file(source, file);
    if (!source->seen_before)
        source->loader->out->input.files.items[source->file_index] =
            (struct input_file){source->file, bytes, crc32};
    source->file = NULL;
}

static bool on_document(void *context, const struct document *document, struct error *error)
{
    (void)error;
    struct source_context *source = context;
    struct loader *loader = source->loader;
    enter_file(source, document->file);
    if (source->seen_before)
        return true;
    reader_begin(&loader->in, document->root, source->file, document->kind);
    loader->in.file_index = loader->options.interner ? UINT32_MAX : source->file_index;
    size_t error_count = loader->out->errors.count;
    size_t use_count = loader->in.version->use_count;
    if (source->role == ROLE_INPUT)
        loader_add_document(loader, document);
    else if (source->role == ROLE_SAMPLE)
        loader_add_sample(loader, document);
    else if (source->role == ROLE_EVENT)
        scenarios_read_event(loader->scenarios, document->root);
    else if (document->kind && strcmp(document->kind, CONFIGURATION_KIND) == 0)
        loader_add_configuration(loader, document->root);
    if (!loader->in.version->is_final && loader->in.version->use_count != use_count)
        loader->provisional_error_count += loader->out->errors.count - error_count;
    source->stopped = loader_must_stop(loader);
    return !source->stopped;
}

void loader_read_source(struct loader *loader, enum source_role role, const char *name,
                        const char *text, size_t length)
{
    if (loader_must_stop(loader) ||
        (!text && role == ROLE_INPUT &&
         map_get(&loader->files_read, get_real_path(loader, name), NULL)))
        return;
    struct source_context source = {.loader = loader, .role = role, .on_disk = !text};
    struct document_handler handler = {
        .context = &source,
        .document = on_document,
        .file_done = on_file_done,
    };
    struct error error = {{0}};
    bool ok = text ? documents_read_text(name, text, length, &handler, &error)
                   : stream_copies_read_path(loader->options.stream_copies, name, handler, &error);
    loader->is_incomplete |= !ok;
    if (!ok && !source.stopped)
        diagnostics_add(&loader->out->errors, error.text);
}

bool loader_include_path(void *context, const char *path)
{
    struct loader *loader = context;
    struct reader *in = &loader->in;
    size_t errors_before = in->errors->count;
    struct reader outer = *in;
    in->scratch = (struct arena){0};
    loader_read_source(loader, ROLE_INPUT, path, NULL, 0);
    reader_begin(in, outer.root, outer.file, outer.kind);
    arena_free(&in->scratch);
    in->scratch = outer.scratch;
    in->file_index = outer.file_index;
    in->reject_duplicate_keys = outer.reject_duplicate_keys;
    return in->errors->count == errors_before;
}

void loader_reject_source(struct loader *loader, const char *name, const char *cause)
{
    reader_begin(&loader->in, NULL, name, NULL);
    reader_fail(&loader->in, NULL, "%s", cause);
}
