/*
 * JSON, read as a stream: the caller asks for each value in turn. The first failure sticks in the
 * cursor, with its byte offset; after it every loop ends and every value is empty or 0.
 *
 *	json_enter(json, JSON_OBJECT);
 *	while (json_next_key(json, &key))
 *		if (text_is(key, "id"))
 *			id = json_integer(json);
 *		else
 *			json_skip(json);
 */
#pragma once

#include "io/cursor.h"

constexpr size_t JSON_DEPTH_LIMIT = 4096;
constexpr int JSON_STRING_LIMIT_MIB = 256;

enum json_type {
	JSON_NOTHING, /* the input has ended or failed */
	JSON_OBJECT,
	JSON_ARRAY,
	JSON_STRING,
	JSON_NUMBER,
	JSON_BOOLEAN,
	JSON_NULL,
	JSON_KEY,
	JSON_END, /* of an object or array */
};

/* The cursor is borrowed. */
struct json *json_open(struct cursor *);
void json_close(struct json *);

/* What comes next, which stays unread. */
enum json_type json_peek(struct json *);

/* Step into an object or an array. */
void json_enter(struct json *, enum json_type);

/* Whether a member or an item follows, whose value must then be read. If not, these step out. */
[[nodiscard]] bool json_next_key(struct json *, struct text *key);
[[nodiscard]] bool json_next_item(struct json *);

/*
 * Strings and keys are UTF-8 without escapes, are followed by SLACK, and last until the next call.
 */
struct text json_string(struct json *);

/* A number as it is written. */
struct text json_number(struct json *);

/* Some writers give whole numbers as 1.0 or 1e3, so a fraction is rounded. */
int64_t json_integer(struct json *);

/* Within an array of integers, the next ones, fast. Returns 0 once it has stepped out. */
size_t json_integers(struct json *, int64_t values[], size_t room);

/* Pass over a value of any type. */
void json_skip(struct json *);

/* After the outermost value: fail if more follows, or if the input broke off. */
void json_finish(struct json *);
