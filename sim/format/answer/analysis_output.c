#include "sim/format/answer/analysis_output.h"

#include "sim/format/caveats.h"

void analysis_output_print(const struct analysis_output *output, FILE *stream)
{
    struct answer answer = {0};
    output->format->describe(output->result, output->caveats, &answer);
    answer_print(&answer, stream);
    answer_free(&answer);
}

void analysis_output_print_json(const struct analysis_output *output, FILE *stream)
{
    struct json *json = json_open(stream);
    json_begin_object(json, NULL);
    caveat_list_write_json(output->caveats, json);
    output->format->write_json(output->result, json);
    json_end_object(json);
    json_close(json);
}
