import { setTimeout } from 'node:timers/promises';
import { WakeUps } from './wake-ups';

test('asks the server only while someone listens', async () => {
  const [listen, woken] = [jest.fn(() => Promise.resolve()), jest.fn()];
  const wakeUps = new WakeUps(listen);
  expect([wakeUps.wake(), listen.mock.calls.length]).toEqual([false, 0]);

  const remove = wakeUps.add(woken);
  expect([wakeUps.wake(), listen.mock.calls.length]).toEqual([true, 1]);
  remove();
  await setTimeout(700);
  expect([wakeUps.wake(), listen.mock.calls.length]).toEqual([false, 1]);
  expect(woken).toHaveBeenCalledTimes(1);

  wakeUps.add(woken);
  expect(listen).toHaveBeenCalledTimes(2);
  wakeUps.stop();
});
