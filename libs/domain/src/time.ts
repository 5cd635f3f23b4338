/** RFC 3339 in UTC with milliseconds. In this one form, times compare as strings. */
export type Time = string;

const RFC_3339 =
  /^(\d{4}-\d\d-\d\d)[Tt](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d+)?(?:[Zz]|[+-]\d\d:\d\d)$/;

/** Any RFC 3339 time as a `Time`, or nothing if the value is not one. */
export function parseTime(value: unknown): Time | undefined {
  const match = typeof value === 'string' ? RFC_3339.exec(value) : null;
  if (!match) return undefined;
  const [text, day = ''] = match;
  const time = new Date(text.toUpperCase()).toJSON() as string | null;
  // Date takes 30 February for a day in March, and gives years past 9999 a sign.
  if (time === null || !/^\d/.test(time) || !new Date(day).toJSON().startsWith(day))
    return undefined;
  return time;
}

export function later(left: Time, right: Time): Time {
  return left > right ? left : right;
}
