/* The scripts of one isolate: their lines, and the source maps that lead to their originals. */
#pragma once

#include "base/table.h"
#include "v8/dialect.h"
#include "v8/source/map.h"

/* A place in a file. Lines and columns count from 1, and the column may be NUMBER_UNKNOWN. */
struct v8_place {
	struct text file;
	uint64_t line, column;
};

struct v8_script {
	char *name;
	struct v8_text text;
	char *map_url;      /* that the script gives, until the map is read */
	bool is_logged;     /* the text is from the log, and not from a file */
	bool is_other_text; /* than the one that ran */
	bool has_tried_map;
	uint32_t map_number; /* from 1 over the whole run, or 0 if it has no map */
	struct v8_source_map map;
};

struct v8_given_source_map {
	struct text script; /* its name, or the end of that */
	const char *path;
	bool is_used;
};

struct v8_scripts {
	/* The caller sets these. */
	const char *root;
	bool wants_maps;
	bool wants_lines;
	struct report *report;

	VEC(struct v8_given_source_map) given;
	uint32_t map_count;
	struct table warned; /* the names of scripts */

	VEC(struct v8_script *) all;
	struct table by_name, by_id;
	struct buffer name;
};

void v8_scripts_init(struct v8_scripts *);

/* This warns of the given maps that were of no use. */
void v8_scripts_free(struct v8_scripts *);

/* Turn to another isolate. */
void v8_scripts_clear(struct v8_scripts *);

/* The texts must last. Without a script, the map is for the one that it is named after. */
void v8_scripts_give_map(struct v8_scripts *, struct text script, const char *path);

/* Learn from a script-source record, whose fields are still escaped. */
void v8_scripts_add(struct v8_scripts *, const struct v8_dialect *, uint64_t id, struct text url,
	struct text source);

/*
 * A profile has no sources, so a script is read from its file. Call this for each function before
 * any is translated, to show whether that is still the one that ran.
 */
void v8_scripts_see_function(struct v8_scripts *, struct v8_place);

/* NULL if there is nothing to know about it. */
struct v8_script *v8_scripts_with_id(const struct v8_scripts *, uint64_t id);

/* The script of a name or URL if it has a source map, which is read on first use. Else NULL. */
const struct v8_script *v8_scripts_mapped(struct v8_scripts *, struct text url);

/*
 * Move a place to its original, if it has one. Its file then has NULL bytes if the place has no
 * column, and its line has several originals.
 */
void v8_script_translate(const struct v8_script *, struct v8_place *);

/* The same for where a function starts. Its original name is added to a buffer. */
void v8_script_translate_function(
	const struct v8_script *, struct v8_place *, struct text name, struct buffer *);

/* Add "FILE:LINE:COLUMN", or as much as is known. */
void v8_add_place(struct buffer *, struct v8_place);
