/* The queries of the sections on devices, in the summary and in the report. */
#pragma once

#include "sim/store/rows.h"

#define DEVICE_CLASSES_ORDER_SQL                                                                   \
    " FROM device_classes ORDER BY peak_share DESC, devices DESC, class"

/* Four counts at the end of the run, then three shares. */
#define DEVICE_CLASSES_SQL                                                                         \
    "SELECT class AS \"Device class\", devices AS Devices, allocated AS Allocated,"                \
    " unavailable AS Unavailable, fragmented AS Fragmented, peak_share AS Peak,"                   \
    " mean_share AS Mean, mean_fragmented_share AS \"Mean fragmented\"" DEVICE_CLASSES_ORDER_SQL
