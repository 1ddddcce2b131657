#include "report/table.h"

#include <stdbool.h>

#include "report/text.h"

#define CELL_CHARACTERS 100

struct column {
	long width;
	bool right;
};

struct table {
	GArray *columns;
	GPtrArray *cells;
};

struct table *table_new(const char *heading, ...)
{
	struct table *table = g_new(struct table, 1);
	va_list headings;

	table->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
	table->cells = g_ptr_array_new_with_free_func(g_free);
	va_start(headings, heading);
	for (; heading; heading = va_arg(headings, const char *)) {
		struct column column = { .right = heading[0] == '>' };

		g_array_append_val(table->columns, column);
		table_add(table, "%s", heading + column.right);
	}
	va_end(headings);
	return table;
}

void table_free(struct table *table)
{
	g_array_unref(table->columns);
	g_ptr_array_unref(table->cells);
	g_free(table);
}

static struct column *column_of(const struct table *table, guint cell)
{
	return &g_array_index(table->columns, struct column, cell % table->columns->len);
}

void table_add(struct table *table, const char *format, ...)
{
	struct column *column = column_of(table, table->cells->len);
	va_list arguments;

	va_start(arguments, format);
	g_autofree char *raw = g_strdup_vprintf(format, arguments);
	va_end(arguments);

	char *cell = text_printable(raw);
	if (g_utf8_strlen(cell, -1) > CELL_CHARACTERS)
		g_strlcpy(g_utf8_offset_to_pointer(cell, CELL_CHARACTERS - 3), "...", 4);
	column->width = MAX(column->width, g_utf8_strlen(cell, -1));
	g_ptr_array_add(table->cells, cell);
}

void table_add_duration(struct table *table, double ns)
{
	g_autofree char *duration = text_duration(ns);

	table_add(table, "%s", duration);
}

void table_print(const struct table *table, FILE *file)
{
	g_autoptr(GString) out = g_string_new(NULL);

	if (table->cells->len == table->columns->len)
		return;
	for (guint i = 0; i < table->cells->len; i++) {
		const struct column *column = column_of(table, i);
		const char *cell = table->cells->pdata[i];
		int padding = (int)(column->width - g_utf8_strlen(cell, -1));
		bool last = (i + 1) % table->columns->len == 0;

		g_string_append_printf(out, "%*s%s%*s%s", column->right ? padding : 0, "", cell,
				       column->right || last ? 0 : padding, "", last ? "\n" : "  ");
	}
	/* In one write, so that the tables of several ranks do not mix. */
	fputs(out->str, file);
}
