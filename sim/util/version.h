#pragma once

#define SCHEDSIM_VERSION "0.2.0"
