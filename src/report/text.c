#include "report/text.h"

void text_append_json(GString *out, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);

	g_string_append_c(out, '"');
	for (const char *at = valid; *at; at++) {
		if (*at == '"' || *at == '\\')
			g_string_append_c(g_string_append_c(out, '\\'), *at);
		else if (g_ascii_iscntrl(*at) || *at == '<')
			g_string_append_printf(out, "\\u%04x", (unsigned int)*at);
		else
			g_string_append_c(out, *at);
	}
	g_string_append_c(out, '"');
}

void text_append_html(GString *out, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	g_autofree char *escaped = g_markup_escape_text(valid, -1);

	g_string_append(out, escaped);
}

char *text_printable(const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	GString *out = g_string_new(NULL);

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar character = g_utf8_get_char(at);

		if (character == '\n' || character == '\t')
			g_string_append(out, character == '\n' ? "\\n" : "\\t");
		else if (g_unichar_iscntrl(character))
			g_string_append_printf(out, "\\x%02x", character);
		else
			g_string_append_unichar(out, character);
	}
	return g_string_free(out, FALSE);
}

char *text_duration(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;

	for (; unit < G_N_ELEMENTS(units) - 1 && ns >= 999.5; unit++)
		ns /= 1000;
	return g_strdup_printf("%.*f %s",
			       unit == 0 || ns >= 99.95 ? 0
			       : ns >= 9.995            ? 1
							: 2,
			       ns, units[unit]);
}
