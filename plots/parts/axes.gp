# Tic marks as people read them. Each function gives a command for `eval`, made of numbers only.

#: layout
# On an x axis between the columns `left` and `right`, a tic has no text if that would run into the one before it,
# or off the page. The tics must come from left to right, after begin_axis.
begin_axis(axis, low, high, log) = (tics_across = (axis eq "x" && !in_text), tics_free = 0, \
    axis eq "x" ? (tics_low = low, tics_high = high, tics_log = log) : 0)
tic_column(x) = left + (right - left) * (tics_log ? log(1.0 * x / tics_low) / log(1.0 * tics_high / tics_low) \
                                                  : 1.0 * (x - tics_low) / (tics_high - tics_low))
claim(text, middle, half) = middle - half < tics_free || middle + half > page_columns ? "" : (tics_free = middle + half + 0.8, text)
# gnuplot reads a tic's text as a format, in which %% is one character.
tic_text(text, x) = !tics_across ? text \
    : claim(text, tic_column(x), columns_of(strstrt(text, "%%") ? text[1:strlen(text) - 1] : text) / 2.0)
tic_entry(text, x) = sprintf("'%s' %.15e, ", tic_text(text, x), 1.0 * x)

# The smallest of ... 0.5, 1, 2, 5, 10 ... that cuts the span into at most so many steps.
round_up(x, decade) = decade * (x <= decade ? 1 : x <= 2 * decade ? 2 : x <= 5 * decade ? 5 : 10)
tic_step(span, steps) = round_up(1.0 * span / steps, 10.0**floor(log10(1.0 * span / steps)))

# Units are "ms", "ratio", "pct", "change", "bytes" and "count". Large values get a larger unit.
unit_size(unit, x) = unit eq "ms" ? (x < 1e3 ? 1 : x < 1e5 ? 1e3 : x < 6e6 ? 6e4 : 3.6e6) \
                   : unit eq "bytes" ? (x < 2.0**10 ? 1 : x < 2.0**20 ? 2.0**10 : x < 2.0**30 ? 2.0**20 : 2.0**30) \
                   : unit eq "count" ? (x < 1e4 ? 1 : x < 1e6 ? 1e3 : x < 1e9 ? 1e6 : 1e9) : 1
unit_name(unit, size) = \
      unit eq "ms" ? (size == 1 ? " ms" : size == 1e3 ? " s" : size == 6e4 ? " min" : " h") \
    : unit eq "count" ? (size == 1 ? "" : size == 1e3 ? "k" : size == 1e6 ? "M" : "G") \
    : unit eq "bytes" ? (size == 1 ? " B" : size == 2.0**10 ? " kB" : size == 2.0**20 ? " MB" : " GB") \
    : unit eq "ratio" ? "x" : "%%"
tic(unit, size, x) = tic_entry(x == 0 ? "0" \
    : sprintf("%s%g%s", unit eq "change" && x > 0 ? "+" : "", 1.0 * x / size, unit_name(unit, size)), x)

even_tics(unit, size, step, k, high) = k * step > high * (1 + 1e-9 * sgn(high)) ? "" \
    : tic(unit, size, k * step).even_tics(unit, size, step, k + 1, high)
spaced_tics(unit, size, step, low, high) = even_tics(unit, size, step, ceil(low / step), high)
linear_tics(unit, size, low, high, steps) = \
    spaced_tics(unit, size, size * tic_step(1.0 * (high - low) / size, steps), low, high)

# Past ten seconds, decades of milliseconds give way to minutes and hours. A short axis also gets
# a mark at three times each.
next_decade(unit, x) = x * (unit eq "ms" && (abs(x - 1e4) < 1 || abs(x - 6e5) < 1) ? 6 : 10)
log_tic(unit, x) = tic(unit, unit_size(unit, x * (unit eq "ms" && x > 5e4 ? 1.7 : 1.001)), x)
log_tics(unit, x, high, halves) = x > high * 1.001 ? "" \
    : log_tic(unit, x).(halves ? log_tic(unit, 3 * x) : "") \
      .log_tics(unit, next_decade(unit, x), high, halves)

tic_command(axis, list) = list eq "" ? "" : "set ".axis."tics (".list[1:strlen(list) - 2].")"
value_tics(axis, unit, low, high, steps, log) = (begin_axis(axis, low, high, log), tic_command(axis, \
    log ? log_tics(unit, 10.0**(low > 1 ? 0 \
        : floor(log10(low))), high, 2 * log10(high / low) <= steps) \
        : linear_tics(unit, unit_size(unit, high / 1.5), low, high, steps)))

# An x axis of seconds since 1970. Steps of a month or more follow the calendar.
MONTH = 2629800
CLOCK_STEPS = "0.001 0.01 0.02 0.05 0.1 0.2 0.5 1 2 5 10 15 30 60 120 300 600 900 1800 3600 7200 10800 21600 43200 " \
             ."86400 172800 345600 604800 1209600 2629800 7889400 15778800 31557600 63115200 157788000 631152000"
clock(format, t) = strftime(format, t + zone_offset(t))
day(seconds) = clock("%Y-%m-%d", seconds)
clock_format(step, span) = step < 0.1 ? "%H:%M:%.3S" : step < 1 ? "%H:%M:%.1S" : step < 60 ? "%H:%M:%S" \
    : step >= 12 * MONTH ? "%Y" : step >= MONTH ? "%b %Y" : step >= 86400 ? "%b %d" : span < 86400 ? "%H:%M" : "%b %d %H:%M"

# The first step from the i-th on that leaves room between the texts.
has_room(step, span) = step / span * (right - left) >= strlen(strftime(clock_format(step, span), 0)) + (narrow || in_text ? 3 : 6)
clock_step(span, i) = i == words(CLOCK_STEPS) || has_room(real(word(CLOCK_STEPS, i)), span) \
                    ? real(word(CLOCK_STEPS, i)) : clock_step(span, i + 1)

# The marks stand at round times of the zone's clocks, which skip an hour in spring.
month_start(month) = strptime("%Y-%m-%d", sprintf("%d-%d-1", 1970 + month / 12, month % 12 + 1))
round_time(step, k) = step < MONTH ? k * step : month_start(k * int(step / MONTH))
moment(local) = local - zone_offset(local - zone_offset(local))
clock_tic(format, local) = moment(local) < tics_low || abs(moment(local) + zone_offset(moment(local)) - local) > 1 ? "" \
    : tic_entry(clock(format, moment(local) + 1e-4), moment(local))
clock_list(format, step, k) = moment(round_time(step, k)) > tics_high ? "" \
    : clock_tic(format, round_time(step, k)).clock_list(format, step, k + 1)
clock_command(step) = tic_command("x", \
    clock_list(clock_format(step, tics_high - tics_low), step, floor((tics_low + zone_offset(tics_low)) / step)))
clock_tics(first, last) = (begin_axis("x", first, last, 0), clock_command(clock_step(1.0 * last - first, 1)))
clock_label(first, last) = "time (".zone_name(first) \
    .(zone_name(first) eq zone_name(last) ? "" : ", then ".zone_name(last))."), " \
    .day(first).(day(first) eq day(last) ? "" : " to ".day(last))
