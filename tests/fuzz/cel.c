/* libFuzzer target: compiles the input as a device selector and evaluates it. */
#include "tests/support/cel_device.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct interner *interner;
    if (!interner)
        interner = interner_open(NULL);
    struct cel_device device = create_example_device(interner);
    struct arena arena = {0};
    struct error error = {""};
    const struct cel_program *program;
    enum cel_status status =
        cel_compile(&arena, arena_copy_string(&arena, (const char *)data, size),
                    (struct cel_options){true}, &program, &error);
    if ((status == CEL_OK) != (program != NULL))
        abort();
    bool has_failed = !program || cel_evaluate(program, &device, &error) == CEL_ERROR;
    if (has_failed != (error.text[0] != '\0'))
        abort();
    arena_free(&arena);
    return 0;
}
