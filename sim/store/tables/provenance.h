/* The tables of input files, caveats and problems, which runs and analyses share. */
#pragma once

#include "sim/store/tables.h"

/* Creates the tables if they do not exist, and replaces their rows. */
void provenance_replace_tables(struct database_writer *writer, const struct input *input,
                               const struct caveat_list *caveats);
