// Runs the process's wall clock TEST_CLOCK_SHIFT_MS ahead.
const shiftMs = Number(process.env.TEST_CLOCK_SHIFT_MS);
const RealDate = Date;

globalThis.Date = class extends RealDate {
  constructor(...parts) {
    super(...(parts.length > 0 ? parts : [RealDate.now() + shiftMs]));
  }

  static now() {
    return RealDate.now() + shiftMs;
  }
};
