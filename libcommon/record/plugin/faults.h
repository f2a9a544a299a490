/*
 * Signals, and blocks that end early. QEMU tells its plugins of neither, but both show in its calls
 * of the C library: it leaves a block by a long jump, blocks all signals just before it delivers
 * one, and dies of one by kill.
 */
#pragma once

#include "record/plugin/qemu.h"

void faults_watch(void);

/* Call with each new translation. */
void faults_prepare(struct qemu_plugin_tb *);

/* Whether faults_cpu must be kept up to date. */
bool faults_need_cpu(void);

extern thread_local unsigned faults_cpu __attribute__((tls_model("initial-exec")));
