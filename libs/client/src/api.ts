// By path, and not as '#api', so that the published types resolve under any `moduleResolution`.
export * from '../../api/src';
