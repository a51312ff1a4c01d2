import { goals } from './goals';
import { highlighting } from './highlighting';
import { cellOrder } from './order';

export default [highlighting, cellOrder, goals];
