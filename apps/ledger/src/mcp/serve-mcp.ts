export function serveMcp(): Promise<void> {
  return Promise.reject(new Error('the agent connection is not built yet'));
}
