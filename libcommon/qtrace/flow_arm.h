/* How blocks of ARM and Thumb code end; for struct qt_isa. */
#pragma once

#include "qtrace/target.h"

qt_flow_finder qt_arm_flow, qt_thumb_flow;
