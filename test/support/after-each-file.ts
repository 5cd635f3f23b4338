import { cleanUpLedgers } from './ledger-process';

afterAll(cleanUpLedgers);
